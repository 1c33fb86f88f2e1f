-- Measures its own longest freeze, and logs it as "freeze NANOSECONDS". The argument says what causes it.
import Control.Concurrent
import Control.Exception
import Control.Monad
import Data.IORef
import qualified Data.Map.Strict as Map
import Debug.Trace
import Foreign.C
import GHC.Clock
import GHC.Conc
import System.Environment

foreign import ccall unsafe "usleep" query :: CUInt -> IO CInt

spin :: Int -> Int -> Int
spin 0 total = total
spin n total = spin (n - 1) (total * 31 + n)

main :: IO ()
main = do
  [cause] <- getArgs
  finished <- newIORef False
  _ <- forkOn 1 $ do
    myThreadId >>= (`labelThread` "culprit")
    case cause of
      "call" -> threadDelay 10000 >> void (query 150000)
      "loop" -> threadDelay 10000 >> void (evaluate (spin 150000000 1))
      _ -> void (evaluate (Map.size (Map.fromList [(k, k) | k <- [1 .. 1500000 :: Int]])))
    writeIORef finished True
  result <- newEmptyMVar
  _ <- forkOn 0 $ do
    myThreadId >>= (`labelThread` "watch")
    let watch before longest = do
          _ <- evaluate (length (show [before .. before + 20]))
          done <- readIORef finished
          now <- getMonotonicTimeNSec
          (if done then putMVar result else watch now) $! max longest (now - before)
    getMonotonicTimeNSec >>= (`watch` 0)
  takeMVar result >>= traceEventIO . ("freeze " ++) . show
  threadDelay 500000 -- long enough for an idle collection
